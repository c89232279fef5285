"""What a series and a table have in common: rows with labels."""

from typing import Any

import _disk
from _rows import are_known, is_whole, mixed
from _trainlint import is_known, surely, unknown, version
from pandas._column import as_index, counting, is_missing

_REAL_NAMES = set(
    """
T abs add add_prefix add_suffix agg aggregate align all any apply applymap argmax argmin argsort array
asfreq asof assign astype at at_time attrs autocorr axes backfill between between_time bfill bool boxplot
case_when cat clip columns combine combine_first compare convert_dtypes copy corr corrwith count cov cummax
cummin cumprod cumsum describe diff div divide divmod dot drop drop_duplicates droplevel dropna dt dtype
dtypes duplicated empty eq equals eval ewm expanding explode factorize ffill fillna filter first
first_valid_index flags floordiv from_dict from_records ge get groupby gt hasnans head hist iat idxmax
idxmin iloc index infer_objects info insert interpolate is_monotonic_decreasing is_monotonic_increasing
is_unique isetitem isin isna isnull item items iterrows itertuples join keys kurt kurtosis last
last_valid_index le list loc lookup lt mad map mask max mean median melt memory_usage merge min mod mode mul
multiply name nbytes ndim ne nlargest notna notnull nsmallest nunique pad pct_change pipe pivot pivot_table
plot pop pow prod product quantile query radd rank ravel rdiv rdivmod reindex reindex_like rename
rename_axis reorder_levels repeat replace resample reset_index rfloordiv rmod rmul rolling round rpow rsub
rtruediv sample searchsorted select_dtypes sem set_axis set_flags set_index shape shift size skew sort_index
sort_values sparse squeeze stack std str struct style sub subtract sum swapaxes swaplevel tail take
to_clipboard to_csv to_dict to_excel to_feather to_frame to_gbq to_hdf to_html to_iceberg to_json to_latex
to_list to_markdown to_numpy to_orc to_parquet to_period to_pickle to_records to_sql to_stata to_string
to_timestamp to_xarray to_xml tolist transform transpose truediv truncate tz_convert tz_localize unique
unstack update value_counts values var view where xs
""".split()
)
_REMOVED_IN_2 = ("append", "iteritems")
_CHANGING = set(
    """
backfill bfill clip drop_duplicates dropna eval ffill fillna interpolate mask pad pop query rename rename_axis
replace set_axis update where
""".split()
)
_WRITERS = ("to_csv", "to_excel", "to_feather", "to_hdf", "to_json", "to_parquet", "to_pickle")


def changing(function: Any) -> Any:
    """If a method that changes its table fails, as on arguments that are not modelled, that is unknown."""

    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return function(self, *arguments, **options)
        except Exception:
            self._become(unknown())
            raise

    return method


def in_place(function: Any) -> Any:
    """Gives a method the option `inplace`."""
    change = changing(lambda self, arguments, options: self._become(function(self, *arguments, **options)))

    def method(self: Any, *arguments: Any, inplace: Any = False, **options: Any) -> Any:
        return change(self, arguments, options) if inplace else function(self, *arguments, **options)

    return method


class Indexer:
    """`loc`, `iloc`, `at` or `iat`."""

    def __init__(self, owner: Any, is_by_label: bool) -> None:
        self._owner, self._is_by_label = owner, is_by_label

    def __getitem__(self, key: Any) -> Any:
        return self._owner._get(key, self._is_by_label)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._owner._set(key, value, self._is_by_label)


class Labelled:
    """A subclass has `_take(positions)`, `_get`, `_set`, `_become(result)` and `_keys(by)`."""

    # `__getattr__` answers for the public names of an object, but not of the class.
    __others__ = """
    __abs__ __and__ __array_ufunc__ __delitem__ __divmod__ __float__ __int__ __matmul__ __pos__ __rand__
    __rfloordiv__ __rmatmul__ __rmod__ __ror__ __round__ __rpow__ __rxor__ __xor__ _append _get_numeric_data
    _get_value _set_value _values
    """ + " ".join(_REAL_NAMES - {"str"})
    _index: Any
    _become: Any

    def _other(self, name: str) -> Any:
        """An attribute that is not modelled."""
        if name in _WRITERS:
            return self._write
        if name in _CHANGING:
            return lambda *_, inplace=False, **__: (
                self._become(unknown()) if inplace or name in ("pop", "update") else unknown()
            )
        if name in _REAL_NAMES or (name in _REMOVED_IN_2 and (version("pandas") or "1") < "2"):
            return unknown()
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def _write(self, path_or_buf: Any = None, *arguments: Any, **options: Any) -> Any:
        path = path_or_buf or options.get("path") or options.get("excel_writer")
        if is_known(path) and not isinstance(path, str) and not hasattr(path, "__fspath__"):
            return unknown()
        folder = _disk.fspath(path).replace("\\", "/").rpartition("/")[0]
        if surely(folder != "") and surely(_disk.kind(folder) is None):
            error: Any = OSError(
                f"Cannot save file into a non-existent directory: '{folder.removeprefix('./')}'"
            )
            error._facts = {"rule": "missing-file"}
            raise error
        _disk.write(path, unknown())
        return None

    def __bool__(self) -> bool:
        name = type(self).__name__
        raise ValueError(
            f"The truth value of a {name} is ambiguous. Use a.empty, a.bool(), a.item(), a.any() or a.all()."
        )

    @property
    def index(self) -> Any:
        return self._index

    @index.setter
    def index(self, labels: Any) -> None:
        self._index = as_index(labels)

    @property
    def loc(self) -> Any:
        return Indexer(self, True)

    @property
    def iloc(self) -> Any:
        return Indexer(self, False)

    at, iat = loc, iloc

    def _rows(self: Any, positions: Any, is_renumbered: Any = False) -> Any:
        if not is_whole(positions) or not is_known(is_renumbered):
            return unknown()
        result = self._take(positions)
        if is_renumbered and is_known(result):
            result._index = counting(len(positions))
        return result

    def _all(self) -> Any:
        return self._index._by_position(slice(None))

    def copy(self, deep: bool = True) -> Any:
        return self._rows(self._all())

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def head(self, n: int = 5) -> Any:
        return self._rows(self._all()[:n])

    def tail(self, n: int = 5) -> Any:
        return self._rows(self._all()[-n:] if n else [])

    def take(self, indices: Any) -> Any:
        return self._rows(self._index._by_position(indices))

    def sample(
        self,
        n: Any = None,
        frac: Any = None,
        replace: Any = False,
        weights: Any = None,
        random_state: Any = None,
        ignore_index: bool = False,
    ) -> Any:
        total = len(self._index)
        count = round(frac * total) if frac is not None else 1 if n is None else int(n)
        if not is_known(count) or not surely(total > 0):
            return unknown()
        if count > total and not replace:
            if frac is not None:
                raise ValueError("Replace has to be set to `True` when upsampling the population `frac` > 1.")
            raise ValueError("Cannot take a larger sample than population when 'replace=False'")
        return self._rows((mixed(total) * (count // total + 1))[:count], ignore_index)

    def _ordered(self, keys: Any, ascending: Any, is_renumbered: Any) -> Any:
        if not is_whole(keys) or not surely(isinstance(ascending, bool)):
            return unknown()
        if not all([are_known(key) and not any([is_missing(cell) for cell in key]) for key in keys]):
            return unknown()
        return self._rows(
            sorted(range(len(keys)), key=lambda row: keys[row], reverse=not ascending), is_renumbered
        )

    @in_place
    def sort_values(self: Any, by: Any = None, ascending: Any = True, ignore_index: bool = False) -> Any:
        return self._ordered(self._keys(by), ascending, ignore_index)

    @in_place
    def sort_index(self, ascending: Any = True) -> Any:
        return self._ordered([(label,) for label in self._index], ascending, False)

    @in_place
    def drop_duplicates(
        self: Any, subset: Any = None, keep: Any = "first", ignore_index: bool = False
    ) -> Any:
        keys = self._keys(subset)
        if keep != "first" or not is_whole(keys) or not all([are_known(key) for key in keys]):
            return unknown()
        firsts: Any = {}
        for position, key in enumerate(keys):
            firsts.setdefault(tuple([None if is_missing(cell) else cell for cell in key]), position)
        return self._rows(list(firsts.values()), ignore_index)

    @in_place
    def dropna(self: Any, subset: Any = None, how: str = "any", ignore_index: bool = False) -> Any:
        keys = self._keys(subset)
        if not is_whole(keys) or not all([are_known(key) for key in keys]):
            return unknown()
        test = any if how == "any" else all
        kept = [row for row, key in enumerate(keys) if not test([is_missing(cell) for cell in key])]
        return self._rows(kept, ignore_index)
