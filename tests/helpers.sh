#!/bin/bash
# The assertions of lib/common.sh fail when they should. Every other test relies on that.
. "$(dirname "$0")/lib/common.sh"
need jq

rejects() {
    if ("$@") >/dev/null 2>&1; then
        fail "$* passed"
    fi
}

echo 'some text' >text
: >empty
mkdir folder

expect_text text 'so.e'
rejects expect_text text other
rejects expect_text missing some

expect_no_text text other
expect_no_text empty .
rejects expect_no_text text 'so.e'
rejects expect_no_text missing other
rejects expect_no_text folder other
rejects expect_no_text text '('

echo '{"list": [1, 2], "none": [], "word": "true"}' >json
expect_json json '.list == [1, 2]'
expect_json json '.list[] > 0'
rejects expect_json json '.list[] == 1'
rejects expect_json json '.list[] == 2'
rejects expect_json json '.none[] > 0'
rejects expect_json json '.list'
rejects expect_json json '.word'
rejects expect_json json '.absent'
rejects expect_json json 'true, error("late")'
rejects expect_json json '.list['
rejects expect_json empty true
rejects expect_json missing true
rejects expect_json text true

expect_equal 1 1
rejects expect_equal 1 2
rejects expect_equal text 't*'
expect_status 1 false
rejects expect_status 0 false
rejects expect_status 1 true
