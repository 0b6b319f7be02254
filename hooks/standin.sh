# shellcheck shell=sh disable=SC2154
# An MCP server without tools, for as long as the programs are missing: the client
# would not start a server that failed for 15 minutes, not even in a new session.
# When they are there it tells the client to ask again, and becomes the real
# server, which is given the handshake and the request that is due.

announce() {
	until sleep 1 && is_set_up "$place"; do
		kill -0 $$ || return
	done
	for list in tools prompts resources; do
		printf '{"jsonrpc":"2.0","method":"notifications/%s/list_changed"}\n' "$list"
	done
}

answer() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }

handshake=
while IFS= read -r request; do
	if is_set_up "$place"; then
		export CHAINGUARD_MCP_HANDSHAKE="$handshake" CHAINGUARD_MCP_REQUEST="$request"
		exec "$place/build/chainguard" mcp
	fi
	id=$(printf '%s\n' "$request" | sed -E -n 's/.*"id": *(-?[0-9]+|"[^"\\]*").*/\1/p')
	method=$(printf '%s\n' "$request" | sed -E -n 's/.*"method": *"([^"]*)".*/\1/p')
	if [ -z "$id" ] || [ -z "$method" ]; then continue; fi
	case $method in
	initialize)
		handshake=$request
		later='{"listChanged":true}'
		answer "\"result\":{\"protocolVersion\":\"2025-06-18\",\"serverInfo\":{\"name\":\"chainguard\",\"version\":\"$version\"},\"capabilities\":{\"tools\":$later,\"prompts\":$later,\"resources\":$later}}"
		;;
	tools/list)
		answer '"result":{"tools":[]}'
		[ -n "${announcing-}" ] || (announce </dev/null 2>/dev/null &)
		announcing=1
		;;
	prompts/list | resources/list) answer "\"result\":{\"${method%/list}\":[]}" ;;
	ping) answer '"result":{}' ;;
	*) answer '"error":{"code":-32601,"message":"Chainguard is not set up yet"}' ;;
	esac
done
[ -n "$handshake" ] || exit 127
exit 0
