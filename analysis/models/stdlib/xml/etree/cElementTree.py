from . import ElementTree as _tree

ElementTree, ParseError, fromstring, parse = (
    _tree.ElementTree,
    _tree.ParseError,
    _tree.fromstring,
    _tree.parse,
)
