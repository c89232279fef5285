"""The scripts that are installed with YOLOX."""

from _trainlint import lose, package_folder, run_config


def run_tool(name: str) -> None:
    folder = package_folder("yolox")
    if folder is None:
        lose("`yolox` is not installed")
        return
    path = f"{folder}/tools/{name}.py"
    # Unlike `run_file`, this does not take the script for the user's own.
    run_config(path, {"__name__": "__main__", "__file__": path})
