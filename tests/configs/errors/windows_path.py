root = 'C:\Users\me'
