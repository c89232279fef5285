a = dict(b=1，c=2)
