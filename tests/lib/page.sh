# shellcheck shell=bash disable=SC2154
# Checks an HTML report in headless Chromium. Source it after common.sh.
need chromium
chromium_flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --user-data-dir="$tmp/profile")
((EUID)) || chromium_flags+=(--no-sandbox)

# expect_page FILE WIDTH light|dark CHECK: CHECK is a function of objects/layout/page-checks.js.
# The report is shown in a frame, since Chromium's window cannot be as narrow as a phone.
expect_page() {
    local flags=("${chromium_flags[@]}" --allow-file-access-from-files
        "--blink-settings=preferredColorScheme=$([[ $3 == dark ]] && echo 0 || echo 1)")
    cat >frame.html <<END
<!DOCTYPE html><meta charset="utf-8">
<script src="file://$objects/layout/page-checks.js"></script>
<iframe src="$1" width="$2" height="900" onload="run(this, $4)"></iframe>
END
    HOME=$tmp chromium "${flags[@]}" --dump-dom "file://$tmp/frame.html" >dom 2>chromium.log
    grep -q '<output>passed</output>' dom || fail "$*: $(sed -n '/<output>/,$p' dom)"
}
