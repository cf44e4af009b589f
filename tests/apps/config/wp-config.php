<?php
define('DB_NAME', 'wordpress');
define('DB_USER', '{{.User}}');
define('DB_PASSWORD', '{{.Password}}');
define('DB_HOST', 'localhost');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{{.URL}}');
define('WP_SITEURL', '{{.URL}}');

define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);

$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
