"""Writes the workbooks beside it. It needs openpyxl, XlsxWriter and LibreOffice."""

import shutil
import subprocess
import tempfile
from datetime import date, datetime, time

import openpyxl
import xlsxwriter

HEADER = ["Name", "Post code", "ID", "Price", "Gift", "Due", "Double"]
FORMATS = ["General", "00000", "General", '#,##0.00 "€"', "General", "dd/mm/yyyy", "General"]
ROWS = [
    ["Zoë Müller", 1067, 123456789012345, 1234.567, True, date(2024, 3, 15), "=D4*2"],
    ["Smith, Jo", "EH1 1YZ", "12345678901234567890", 0.1 + 0.2, False, datetime(2024, 11, 2, 9, 30), "=D5*2"],
    ["Ada", 90210, 7, -3, True, time(17, 45), "=D6*2"],
]


def format_of(value, column):
    return {datetime: "m/d/yy h:mm", time: "h:mm AM/PM"}.get(type(value), FORMATS[column])


book = openpyxl.Workbook()
book.active.title = "Notes"
book.active["A1"] = "Fill in the next sheet."
sheet = book.create_sheet("Orders")
sheet["A1"] = "Orders, spring"
sheet.merge_cells("A1:G1")
for r, row in enumerate([HEADER] + ROWS):
    for c, value in enumerate(row):
        sheet.cell(r + 3, c + 1, value).number_format = format_of(value, c)
book.save("openpyxl.xlsx")

with xlsxwriter.Workbook("xlsxwriter.xlsx", {"date_1904": True}) as book:
    book.add_worksheet("Notes").write("A1", "Fill in the next sheet.")
    sheet = book.add_worksheet("Orders")
    sheet.merge_range("A1:G1", "Orders, spring")
    for r, row in enumerate([HEADER] + ROWS):
        for c, value in enumerate(row):
            sheet.write(r + 2, c, value, book.add_format({"num_format": format_of(value, c)}))

for extension in ["xlsx", "xls", "ods"]:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(["soffice", f"-env:UserInstallation=file://{out}/profile", "--headless",
                        "--convert-to", extension, "--outdir", out, "openpyxl.xlsx"], check=True)
        shutil.copy(f"{out}/openpyxl.{extension}", f"libreoffice.{extension}")
