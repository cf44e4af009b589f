CREATE TABLE products (
  id INT PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(60) NOT NULL,
  kind ENUM('tool', 'seed', 'pot') NOT NULL,
  price DECIMAL(6, 2) NOT NULL,
  stock INT NOT NULL
);
INSERT INTO products (name, kind, price, stock) VALUES
  ('Spade', 'tool', 24.00, 7), ('Rake', 'tool', 18.50, 12), ('Trowel', 'tool', 6.75, 31), ('Basil', 'seed', 2.10, 140),
  ('Radish', 'seed', 1.80, 95), ('Clay pot', 'pot', 4.40, 58), ('Window box', 'pot', 13.90, 9);

CREATE TABLE suppliers (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(60) NOT NULL, town VARCHAR(60) NOT NULL);
INSERT INTO suppliers (name, town) VALUES ('North Nursery', 'Leeds'), ('Seeds, Bulbs & Co', 'York'), ('The Pottery', 'Bath');

CREATE TABLE coupons (id INT PRIMARY KEY AUTO_INCREMENT, code VARCHAR(20) NOT NULL);
INSERT INTO coupons (code) VALUES ('SPRING'), ('SUMMER'), ('AUTUMN');
