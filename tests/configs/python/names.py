# coding: gbk
ｌｒ = 0.1
rate = lr
name = '训练'
mask = 6 ^ 3 & 1
