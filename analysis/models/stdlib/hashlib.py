from _trainlint import inert

blake2b = md5 = new = sha1 = sha256 = sha512 = inert()
