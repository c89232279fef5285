width = 64
model = dict(type="Net", head=dict(type="Head", width=width, classes=19), necks=[dict(size=1), dict(size=2)])
optimizer = dict(type="SGD", lr=0.1, momentum=0.9)
clip = None
