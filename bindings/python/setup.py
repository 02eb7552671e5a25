"""Links the extension with the installed Lapse's static client, so that it needs no run path."""
import shlex
import subprocess
from glob import glob

from setuptools import Extension, setup


def ask_pkg_config(*flags):
    answer = subprocess.run(["pkg-config", *flags, "lapse"], stdout=subprocess.PIPE, text=True)
    if answer.returncode:
        raise SystemExit("Install Lapse first, and add its lib/pkgconfig to PKG_CONFIG_PATH.")
    return shlex.split(answer.stdout)


libraries = [
    "-l:liblapse.a" if flag == "-llapse" else flag
    for flag in ask_pkg_config("--static", "--libs-only-L", "--libs-only-l")
]
setup(
    ext_modules=[
        Extension(
            "lapse._native",
            sorted(glob("native/*.c")),
            extra_compile_args=[*ask_pkg_config("--cflags"), "-fvisibility=hidden"],
            extra_link_args=libraries,
        )
    ]
)
