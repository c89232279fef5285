import rootutils

find_root, setup_root = rootutils.find_root, rootutils.setup_root
