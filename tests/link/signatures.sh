#!/usr/bin/env bash
# Signatures, with OpenSSL as the maker of keys and as a second checker.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

need_command openssl readelf
for name in ours theirs; do
	openssl genpkey -algorithm ed25519 -out $name.pem
	openssl pkey -in $name.pem -pubout -out $name.pub
done
printf 12345678 >in
grlink -o plain.gr "$fixtures/v1/echo.gro"
grlink --sign ours.pem -o signed.gr "$fixtures/v1/echo.gro"

grverify -q signed.gr
grverify -q --key ours.pub signed.gr
grrun signed.gr --key ours.pub -i in=in -O out=out
cmp in out
readelf -a signed.gr >/dev/null 2>warnings
[ ! -s warnings ] || fail "$(cat warnings)"
cmp -n "$(wc -c <plain.gr)" plain.gr signed.gr
head -c -68 signed.gr >message
tail -c 68 signed.gr | head -c 64 >signature
openssl pkeyutl -verify -pubin -inkey ours.pub -rawin -in message -sigfile signature
grlink -O0 --sign ours.pem -o again.gr signed.gr
cmp signed.gr again.gr
grverify -q --key "$fixtures/signed-v1/echo.pub" "$fixtures/signed-v1/echo.gr"

# Well formed, but signed by someone else.
grlink --strip --sign theirs.pem -o forged.gr "$fixtures/v1/echo.gro"
for tool in grverify 'grrun -i in=in'; do
	read -ra words <<<"$tool"
	expect_failure 1 'plain.gr: .*no signature.*\[signature\]$' "${words[@]}" --key ours.pub plain.gr
	expect_failure 1 'forged.gr: .*does not match ours.pub.*\[signature\]$' \
		"${words[@]}" --key ours.pub forged.gr
done

import_examples
grlink --sign ours.pem -o classify.gr classify.gro
grpatch --to mali-g31 -o patched.gr classify.gr 2>stderr
expect_match 'classify.gr: warning: the signature is dropped' stderr
expect_failure 1 'no signature' grverify --key ours.pub patched.gr
grpatch --to mali-g52 -o same.gr signed.gr 2>stderr
[ ! -s stderr ] || fail "an unchanged file: $(cat stderr)"
grverify -q --key ours.pub same.gr

# A key as editors and other tools leave it.
sed 's/$/\r/' ours.pem >crlf.pem
{ printf '\xef\xbb\xbf\n\n' && cat ours.pem; } >marked.pem
openssl pkey -in ours.pem -text -out text.pem
cat ours.pub ours.pem >both.pem
for key in crlf marked text both; do
	grlink --sign $key.pem -o again.gr "$fixtures/v1/echo.gro"
	cmp signed.gr again.gr
done

openssl genpkey -algorithm x25519 -out x25519.pem
openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out ec.pem
openssl pkey -in ours.pem -aes256 -passout pass:word -out locked.pem
head -n 2 ours.pem >cut.pem
for refusal in 'x25519.pem=not an Ed25519 key' 'ec.pem=not an Ed25519 key' 'cut.pem=cut short' \
	'locked.pem=ENCRYPTED PRIVATE KEY' "ours.pub=holds 'PUBLIC KEY'" 'in=no PEM key'; do
	expect_failure 1 "^grlink: ${refusal%=*}:1: .*${refusal#*=}.*openssl genpkey" \
		grlink --sign "${refusal%=*}" -o lost.gr plain.gr
	expect_absent lost.gr
done
expect_failure 1 "ours.pem:1: it holds 'PRIVATE KEY'.*-pubout" grverify --key ours.pem signed.gr
expect_failure 2 'named twice' grlink --sign ours.pem -o ours.pem plain.gr
expect_failure 2 'named twice' grlink --sign ours.pem --emit object --header ours.pem -o x.o plain.gr
expect_failure 2 'named twice' grrun signed.gr --key ours.pub --dump-memory ours.pub
