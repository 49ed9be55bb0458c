cat built >&2 || exit 1
while read -r line; do case $line in
  '{"type":"place"'*) set -- $(for r in 1 2 3 4 5; do for c in A B C D E; do echo $c$r; done; done); echo '{"ships":"random"}';;
  '{"type":"shoot"'*) echo "{\"shot\":\"$1\"}"; shift;;
  *) echo '{}';;
esac; done
