from xml.etree import ElementTree

XML = fromstring = ElementTree.fromstring
XMLSyntaxError = ElementTree.ParseError
parse = ElementTree.parse
