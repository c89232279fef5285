from zipfile import ZipFile, is_zipfile

TarFile = open = ZipFile
is_tarfile = is_zipfile
