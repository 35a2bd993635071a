# shellcheck shell=bash disable=SC2034,SC2154
# Makes packages with their own tools. Source it after common.sh.
need zip tar gzip bzip2 xz zstd lz4 dpkg-deb rpmbuild ar

package_kinds=(whl tar tar.gz tar.bz2 tar.xz tar.zst tar.lz4 deb rpm conda)

# pack OUT FOLDER: a package of the kind that OUT's ending names, which holds FOLDER/usr.
pack() {
    local out=$PWD/$1 work
    work=$(mktemp -d "$tmp/pack-XXXXXX")
    case $1 in
    *.whl | *.zip) (cd "$2" && zip -qry "$out" usr) ;;
    *.tar.lz4) tar -C "$2" -c usr | lz4 -q >"$out" ;;
    *.tar | *.tar.*) tar -C "$2" -caf "$out" usr ;;
    *.deb)
        cp -a "$2/usr" "$work"
        mkdir -m 755 "$work/DEBIAN"
        printf '%s\n' 'Package: sample' 'Version: 1' 'Architecture: all' 'Description: sample' \
            'Maintainer: nobody <nobody@postsan.example>' >"$work/DEBIAN/control"
        dpkg-deb -Zxz -z1 --build "$work" "$out" >/dev/null
        ;;
    *.rpm)
        printf '%s\n' 'Name: sample' 'Version: 1' 'Release: 1' 'Summary: sample' 'License: none' \
            'AutoReqProv: no' %description %install "cp -a '$(realpath "$2")/usr' %{buildroot}" \
            %files /usr >"$work/spec"
        HOME=$work rpmbuild --quiet -bb --dbpath "$work/db" -D "_topdir $work" -D "_tmppath $work" \
            -D '__os_install_post %{nil}' -D '_build_id_links none' \
            -D "_binary_payload ${RPM_PAYLOAD:-w3.zstdio}" "$work/spec" >"$work/log" 2>&1 ||
            fail "$(cat "$work/log")"
        mv "$work"/RPMS/*/*.rpm "$out"
        ;;
    *.conda)
        echo '{"conda_pkg_format_version": 2}' >"$work/metadata.json"
        tar -C "$work" -caf "$work/info-sample.tar.zst" metadata.json
        tar -C "$2" -caf "$work/pkg-sample.tar.zst" usr
        (cd "$work" && zip -q0 "$out" metadata.json info-* pkg-*)
        ;;
    *) fail "cannot pack $1" ;;
    esac
    rm -r "$work"
}
