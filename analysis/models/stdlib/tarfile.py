from zipfile import ZipFile

TarFile = open = ZipFile
