_base_ = "base.py"

clip = dict(norm=1)
