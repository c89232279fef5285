_base_ = './byte_order_mark.py'
