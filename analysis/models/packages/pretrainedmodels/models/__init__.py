from _lazy import LazyPackage

_package = LazyPackage(globals())
__getattr__, __load__ = _package.get, _package.load
