# coding: gbk
a = '训练'
