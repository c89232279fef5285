from typing import Any

from _trainlint import blame, inert, is_known, is_open_ended, open_ended, surely, unknown

QUOTE_MINIMAL, QUOTE_ALL, QUOTE_NONNUMERIC, QUOTE_NONE = range(4)
field_size_limit = inert()


class Error(Exception):
    pass


def _cells(line: Any, delimiter: str, quote: Any) -> Any:
    if not is_known(line) or (quote and line.count(quote) % 2):
        # An unclosed quote continues on the next line.
        return blame(unknown(), line)
    line = line.rstrip("\r\n")
    if not quote or quote not in line:
        return line.split(delimiter) if line else []
    cells: list[str] = []
    for piece in line.split(delimiter):
        if cells and cells[-1].startswith(quote) and cells[-1].count(quote) % 2:
            cells[-1] += delimiter + piece
        else:
            cells.append(piece)
    return [cell[1:-1].replace(quote * 2, quote) if cell.startswith(quote) else cell for cell in cells]


def _delimiter(dialect: Any, options: dict[str, Any]) -> Any:
    return options.get(
        "delimiter", "," if dialect == "excel" else "\t" if dialect == "excel-tab" else unknown(str)
    )


def reader(csvfile: Any, dialect: Any = "excel", **options: Any) -> Any:
    delimiter, quoting = _delimiter(dialect, options), options.get("quoting")
    if not is_known(csvfile) or not is_known(delimiter) or quoting == QUOTE_NONNUMERIC:
        return iter(open_ended([unknown()]))
    quote = None if quoting == QUOTE_NONE else options.get("quotechar", '"')
    rows = [_cells(line, delimiter, quote) for line in csvfile]
    if options.get("skipinitialspace"):
        rows = [[cell.lstrip(" ") for cell in row] for row in rows]
    return iter(rows)


class DictReader:
    def __init__(
        self, f: Any, fieldnames: Any = None, restkey: Any = None, restval: Any = None, **options: Any
    ) -> None:
        rows = reader(f, **options)
        self.fieldnames: Any = next(rows, None) if fieldnames is None else fieldnames
        self.restkey, self.restval = restkey, restval
        self._rest = iter([self._record(row) for row in rows if not is_known(row) or row])

    def _record(self, row: Any) -> Any:
        names = self.fieldnames
        if not is_known(row) or not is_known(names):
            return blame(unknown(), row)
        record = dict(zip(names, row + [self.restval] * (len(names) - len(row))))
        if len(row) > len(names):
            record[self.restkey] = row[len(names) :]
        return blame(record, row[0])

    def __iter__(self) -> Any:
        return self._rest

    def __next__(self) -> Any:
        return next(self._rest)


class writer:
    def __init__(self, csvfile: Any, dialect: Any = "excel", **options: Any) -> None:
        self._file, self._delimiter = csvfile, _delimiter(dialect, options)

    def _cell(self, value: Any) -> Any:
        text = "" if surely(value is None) else str(value)
        needs_quotes = is_known(text) and (self._delimiter in text or '"' in text)
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    def writerow(self, row: Any) -> None:
        if is_known(row) and isinstance(row, (int, float)):
            raise Error(f"iterable expected, not {type(row).__name__}")
        self._file.write(self._delimiter.join([self._cell(value) for value in row]) + "\n")

    def writerows(self, rows: Any) -> None:
        for row in rows:
            self.writerow(row)


class DictWriter(writer):
    def __init__(
        self, f: Any, fieldnames: Any, restval: Any = "", extrasaction: str = "raise", **options: Any
    ) -> None:
        super().__init__(f, **options)
        self.fieldnames, self.restval, self.extrasaction = list(fieldnames), restval, extrasaction

    def writeheader(self) -> None:
        super().writerow(self.fieldnames)

    def writerow(self, rowdict: Any) -> None:
        strangers = [repr(key) for key in rowdict if surely(key not in self.fieldnames)]
        if strangers and self.extrasaction == "raise" and not is_open_ended(strangers):
            raise ValueError("dict contains fields not in fieldnames: " + ", ".join(strangers))
        super().writerow([rowdict.get(name, self.restval) for name in self.fieldnames])
