from typing import Any

from _trainlint import inert, unknown


class tqdm:
    format_dict = inert()

    def __init__(
        self, iterable: Any = None, desc: Any = None, total: Any = None, *_args: Any, **_kwargs: Any
    ) -> None:
        self.iterable, self.desc = iterable, desc or ""
        self.total = unknown() if total is None else total
        self.n = unknown(int, 0)

    def __iter__(self) -> Any:
        if self.iterable is None:
            raise TypeError("'NoneType' object is not iterable")
        return iter(self.iterable)

    def __len__(self) -> int:
        return len(self.iterable) if hasattr(self.iterable, "__len__") else self.total

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> "tqdm":
        return self

    def __exit__(self, *_error: Any) -> None:
        pass

    _decr_instances = _instances = clear = close = display = pandas = refresh = reset = unpause = update = (
        write
    ) = inert()
    set_description = set_description_str = set_postfix = set_postfix_str = inert()


def trange(*args: Any, **kwargs: Any) -> tqdm:
    return tqdm(range(*args), **kwargs)
