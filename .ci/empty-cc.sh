#!/bin/sh
# Stands in for a C compiler in a check that links nothing. Each object file that it is asked for is empty.
previous=
for argument; do
  [ "$previous" != -o ] || : >"$argument"
  previous=$argument
done
