string_types, integer_types, text_type = (str,), (int,), str
PY2, PY3 = False, True
