from typing import Any
from xml.etree import ElementTree

from _trainlint import is_known


class _Text:
    nodeName, nodeType, TEXT_NODE, ELEMENT_NODE = "#text", 3, 3, 1

    def __init__(self, data: str) -> None:
        self.data = self.nodeValue = self.wholeText = data


class _Node:
    nodeValue, nodeType, TEXT_NODE, ELEMENT_NODE = None, 1, 3, 1

    def __init__(self, element: Any) -> None:
        self._element = element
        self.tagName = self.nodeName = element.tag

    @property
    def childNodes(self) -> list[Any]:
        nodes: list[Any] = [_Text(self._element.text)] if self._element.text else []
        for child in self._element:
            nodes += [_Node(child), _Text(child.tail)] if child.tail else [_Node(child)]
        return nodes

    @property
    def firstChild(self) -> Any:
        return next(iter(self.childNodes), None)

    def getAttribute(self, name: str) -> str:
        return self._element.get(name, "")

    def hasAttribute(self, name: str) -> bool:
        return name in self._element.attrib

    def getElementsByTagName(self, name: str) -> list["_Node"]:
        return [_Node(each) for each in self._element.iter(name) if each is not self._element]


class _Document:
    def __init__(self, root: Any) -> None:
        self._root = root
        self.documentElement = self.firstChild = _Node(root)

    def getElementsByTagName(self, name: str) -> list[_Node]:
        return [_Node(each) for each in self._root.iter(name)]


def parse(file: Any) -> Any:
    root = ElementTree.parse(file).getroot()
    return _Document(root) if is_known(root) else root
