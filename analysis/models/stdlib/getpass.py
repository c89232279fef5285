def getuser() -> str:
    return "user"
