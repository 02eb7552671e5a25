# shellcheck shell=bash disable=SC2154 # test_page.sh sets `here` and `scratch`
cp -rL "$here/../../bindings/python" "$scratch/package"
"${PYTHON-/usr/bin/python3}" -m venv --without-pip --system-site-packages "$scratch/environment"
PATH=$scratch/environment/bin:$PATH
python3 -m pip install -q --no-index --no-build-isolation "$scratch/package"
