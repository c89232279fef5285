"""Only the reading of XML is modelled."""
