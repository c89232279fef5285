from _yolox.tools import run_tool

if __name__ == "__main__":
    run_tool("eval")
