"""Tables keep their real cells. One whose number of rows is unknown is unknown as a whole."""

from typing import Any

from _trainlint import inert, is_known, unknown, version
from pandas._column import NAN, Column, Index, is_missing
from pandas._files import read_csv, read_excel, read_json, read_parquet, read_pickle, read_table
from pandas._frame import DataFrame
from pandas._joins import concat, merge
from pandas._series import Series

__version__ = version("pandas") or unknown(str)
options = set_option = reset_option = option_context = inert()


def isna(obj: Any) -> Any:
    if not is_known(obj):
        return unknown()
    if isinstance(obj, Column):
        return obj.isna()
    return unknown() if isinstance(obj, list) or hasattr(obj, "shape") else is_missing(obj)


def notna(obj: Any) -> Any:
    missing = isna(obj)
    return not missing if isinstance(missing, bool) else ~missing


isnull, notnull = isna, notna


def __getattr__(name: str) -> Any:
    """No other function changes what it is given."""
    return inert()


def unique(values: Any) -> Any:
    return Series(values).unique()


def factorize(values: Any, sort: bool = False) -> Any:
    return Series(values).factorize(sort)
