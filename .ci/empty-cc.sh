#!/bin/sh
# Stands in for a C compiler in a check that links nothing. Each object file that it is asked for is empty.
# The `cc` crate takes a compiler that accepts this for MSVC.
[ "$1" != "-?" ] || exit 1
while [ $# -gt 1 ]; do
  [ "$1" != -o ] || : >"$2"
  shift
done
