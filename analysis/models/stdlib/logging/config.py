from _trainlint import inert

dictConfig = fileConfig = inert()
