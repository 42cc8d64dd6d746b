#!/bin/sh
# Stands in for the C compiler and archiver of a platform whose SDK is not here. `cargo check` links nothing, so the
# outputs only have to exist.
for argument; do
  case $argument in
    *.o | *.a | *.lib) argument=${argument#-Fo} && touch "${argument#-out:}" ;;
  esac
done
