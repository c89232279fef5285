"""Nearly every model imports this one, so what is costly is made on demand."""

from _trainlint import import_module

TYPE_CHECKING = False
_ABSTRACT = """
Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping MutableMapping
MutableSequence MutableSet Reversible Sequence Sized ValuesView
"""
_COLLECTIONS = {
    "ChainMap": "ChainMap",
    "Counter": "Counter",
    "DefaultDict": "defaultdict",
    "Deque": "deque",
    "OrderedDict": "OrderedDict",
}


class _Form:
    """A type that only annotates."""

    def __init__(self, name: str, *_constraints: object, **_options: object) -> None:
        self.__name__ = name

    def __getitem__(self, _arguments: object) -> "_Form":
        return self

    def __or__(self, _other: object) -> "_Form":
        return self

    __ror__ = __or__

    def __repr__(self) -> str:
        return f"typing.{self.__name__}"


Any: "type" = _Form("Any")  # type: ignore[assignment]
Annotated = BinaryIO = ClassVar = Concatenate = Final = IO = Literal = NoReturn = _Form("Form")
NotRequired = Optional = Required = Self = TextIO = TypeAlias = TypeGuard = Union = Unpack = IO
AnyStr = ContextManager = Match = Pattern = IO
ParamSpec = TypeVar = TypeVarTuple = _Form
Dict, FrozenSet, List, Set, Text, Tuple, Type = dict, frozenset, list, set, str, tuple, type


def _same_class(cls: type, _arguments: object) -> type:
    return cls


class Generic:
    __others__ = ""

    def __class_getitem__(cls, _arguments: object) -> type:
        # A base of its own each time cannot clash with the order of the other bases.
        return type(cls.__name__, (), {"__others__": "", "__class_getitem__": classmethod(_same_class)})  # type: ignore[arg-type]


class Protocol:
    __others__ = ""

    def __class_getitem__(cls, _arguments: object) -> type:
        return cls


class NamedTuple(tuple):
    __others__ = ""

    def __init_subclass__(cls) -> None:
        if NamedTuple not in cls.__bases__:
            return
        fields = list(cls.__annotations__)
        defaults = {name: cls.__dict__[name] for name in fields if name in cls.__dict__}
        for name, member in import_module("collections._named").members(fields, defaults).items():
            if name in fields or name not in cls.__dict__:
                setattr(cls, name, member)

    def __new__(cls, name: str, fields: list[tuple[str, object]]) -> "NamedTuple":
        return import_module("collections").namedtuple(name, [field for field, _ in fields])


class TypedDict:
    def __init_subclass__(cls, total: bool = True) -> None:
        pass

    def __new__(cls, *args: object, **kwargs: object) -> object:  # type: ignore[misc]
        return dict if cls is TypedDict else dict(*args, **kwargs)


def cast(_type: object, value: object) -> object:
    return value


def _unchanged(value: object) -> object:
    return value


final = no_type_check = overload = override = _unchanged


def runtime_checkable(protocol: type) -> type:
    needed = [name for name, member in vars(protocol).items() if callable(member)]

    def fits(_cls: type, value: object) -> bool:
        return all([hasattr(value, name) for name in needed])

    protocol.__instancecheck__ = classmethod(fits)  # type: ignore[assignment, method-assign]
    return protocol


def NewType(_name: str, _base: object) -> object:
    return _unchanged


def __getattr__(name: str) -> object:
    if name in _COLLECTIONS:
        return getattr(import_module("collections"), _COLLECTIONS[name])
    if name in _ABSTRACT.split():
        return getattr(import_module("collections.abc"), name)
    return import_module("_trainlint").unknown()
