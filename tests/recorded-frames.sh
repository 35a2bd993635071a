#!/bin/bash
# OCaml's collector finds its roots by return address.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need ocamlopt
cat >app.ml <<'END'
let rec build n = if n = 0 then (Gc.full_major (); []) else
  let name = string_of_int n in name :: build (n - 1)
let () = print_endline (String.concat " " (build 20))
END
ocamlopt app.ml -o app
rewrite app
expect_same app
