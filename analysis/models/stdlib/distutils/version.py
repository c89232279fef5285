from packaging.version import parse

LooseVersion = StrictVersion = parse
