#!/bin/bash
# bash and zsh complete every command and option, their choices, and file names.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/install.sh"
need zsh /usr/share/bash-completion/bash_completion

mkdir bin functions
ln -s "$postsan" bin/postsan
ln -s "$root/packaging/completion.zsh" functions/_postsan
touch some-file
PATH=$tmp/bin:$PATH

# Each of these reads command lines, and prints a line of offers for each.
offers_bash() {
    bash "$objects/completion/offers.bash" "$root/packaging/completion.bash"
}
offers_zsh() {
    zsh -f "$objects/completion/offers.zsh" "$tmp/functions"
}

{
    echo "postsan :$(help_commands | xargs) --help"
    for command in $(help_commands); do
        echo "postsan $command --:$(source_options "$command" | xargs)"
    done
    echo 'postsan rewrite --checks :all writes none'
    echo 'postsan explain --runtime :auto asan trap guard valgrind'
    echo 'postsan link -q -- readel:readelf'
    echo 'postsan run -v -- readel:readelf'
    echo 'postsan diff --format :text json html'
    echo 'postsan rewrite -o some:some-file'
    echo 'postsan verify some:some-file'
} >cases
for shell in bash zsh; do
    cut -d: -f1 cases | "offers_$shell" >offers
    expect_equal "$(wc -l <offers)" "$(wc -l <cases)"
    while IFS=: read -r line wanted offered; do
        for word in $wanted; do
            [[ " $offered " == *" $word "* ]] || fail "$shell offers '$offered' for '$line', not $word"
        done
    done < <(paste -d: cases offers)
done
