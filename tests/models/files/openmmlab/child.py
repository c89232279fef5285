_base_ = ["base.py"]

model = dict(head=dict(classes=3, depth={{_base_.width}}))
optimizer = dict(_delete_=True, type="AdamW", lr=_base_.optimizer.lr / 10)
name = "{{fileBasenameNoExtension}}"
