package workspace

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mcpwasm/internal/weburl"
	"mcpwasm/mcp"
)

const maxURLLength = 2048

var (
	// Each also covers its subdomains.
	localNames = []string{
		"localhost", "localhost.localdomain", "ip6-localhost", "ip6-loopback", "metadata", "metadata.goog", "metadata.google.internal",
		"metadata.gce.internal", "metadata.azure.com", "instance-data", "instance-data.ec2.internal", "consul", "etcd",
	}
	localNetworks = []string{
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",
		"192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "168.63.129.16/32",
		"::/64", "64:ff9b:1::/48", "fc00::/7", "fe80::/9", "ff00::/8",
	}
	servicePorts = []string{"22", "23", "25", "53", "110", "143", "993", "995", "1433", "1521", "3306", "5432", "6379", "9200", "27017"}
)

// URLPolicy refuses local, private and metadata addresses and the ports of other services.
// It cannot see what a name resolves to.
type URLPolicy struct{ allowed []string }

// localPrefixes are parsed only when a URL has an address for its host, which spares most starts the work.
var localPrefixes = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, network := range localNetworks {
		prefixes = append(prefixes, netip.MustParsePrefix(network))
	}
	return prefixes
})

// NewURLPolicy exempts each "host" or "host:port" of allowHosts.
func NewURLPolicy(allowHosts []string) *URLPolicy {
	policy := &URLPolicy{}
	for _, text := range allowHosts {
		if host, ok := normalizeHost(text); ok {
			policy.allowed = append(policy.allowed, host)
		}
	}
	return policy
}

// Check returns an *mcp.Error when the URL must not be fetched.
func (p *URLPolicy) Check(url string) error {
	_, err := p.parse(url)
	return err
}

// parse returns the URL, if it is one, even when it is refused.
func (p *URLPolicy) parse(text string) (weburl.URL, error) {
	if err := checkURLLength(text); err != nil {
		return weburl.URL{}, err
	}
	url, ok := weburl.Parse(text)
	// "example.com:8080/mcp" parses, with the host for a scheme.
	schemeLeftOut := url.Host == "" && strings.IndexAny(url.Path, "0123456789") == 0
	switch {
	case !ok || schemeLeftOut:
		return weburl.URL{}, invalidConfig("url", "The url is not a valid URL.").WithHint("Enter it in full, such as https://example.com/mcp.")
	case url.Scheme != "http" && url.Scheme != "https":
		return url, mcp.Errorf(mcp.CodeURLBlocked, "Only http and https URLs can be used, not %s:.", mcp.Excerpt(url.Scheme)).
			WithHint("Enter the server's https address.").With("cause", "scheme")
	case url.HasUserinfo:
		return url, mcp.Errorf(mcp.CodeURLBlocked, "A URL cannot carry a user name or password.").
			WithHint("Send them in an Authorization header.").With("cause", "userinfo")
	case matchesHost(p.allowed, url):
		return url, nil
	case isLocal(strings.TrimRight(url.Host, ".")):
		return url, blocked(url, "private", url.Host+" is a local, private or metadata address")
	case slices.Contains(servicePorts, url.Port):
		return url, blocked(url, "port", "port "+url.Port+" belongs to another kind of service")
	case url.Port == "80" || url.Port == "443":
		return url, blocked(url, "port", url.Scheme+" is not served on port "+url.Port)
	}
	return url, nil
}

// checkTemplate checks what can be checked before the variables are known.
func (p *URLPolicy) checkTemplate(template string) error {
	pieces := splitTemplate(template)
	if template == "" || (len(pieces) > 1 && inOrigin(pieces[0].text)) {
		return nil
	}
	return p.Check(pieces[0].text)
}

func isLocal(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	if err != nil {
		// The host's URL parser has already rewritten every numeric spelling; refuse one that it would have.
		last := host[strings.LastIndexByte(host, '.')+1:]
		return strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x") ||
			slices.ContainsFunc(localNames, func(name string) bool { return strings.HasSuffix("."+host, "."+name) })
	}
	// NAT64 and 6to4 addresses lead to the IPv4 address inside them.
	switch bytes := address.As16(); {
	case string(bytes[:12]) == "\x00\x64\xff\x9b\x00\x00\x00\x00\x00\x00\x00\x00":
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	case bytes[0] == 0x20 && bytes[1] == 0x02:
		address = netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return slices.ContainsFunc(localPrefixes(), func(network netip.Prefix) bool { return network.Contains(address.WithZone("")) })
}

func blocked(url weburl.URL, cause, reason string) error {
	host := url.Host + ":" + url.EffectivePort()
	return mcp.Errorf(mcp.CodeURLBlocked, "The URL is blocked: %s.", reason).
		WithHint("If this server is yours, add %q to allowHosts.", host).With("cause", cause).With("host", host)
}

func checkURLLength(url string) error {
	if utf8.RuneCountInString(url) > maxURLLength {
		return mcp.LimitExceeded("characters per URL", maxURLLength).WithHint("Move long values into headers.")
	}
	return nil
}

// CheckHosts reports an entry of the setting called name that is not "host" or "host:port".
func CheckHosts(name string, hosts []string) error {
	_, err := normalizeHosts(name, hosts)
	return err
}

func normalizeHosts(name string, given []string) ([]string, error) {
	hosts := []string{}
	for _, text := range given {
		host, ok := normalizeHost(text)
		if !ok {
			return nil, invalidConfig(name, "In %s, %q is not a host such as api.example.com or localhost:3001.", name, mcp.Excerpt(text))
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

// normalizeHost reads "host" or "host:port", or takes them from a pasted URL.
func normalizeHost(text string) (host string, ok bool) {
	text = trim(text)
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text, _, _ = strings.Cut(rest, "/")
	}
	if strings.Count(text, ":") > 1 && !strings.Contains(text, "[") {
		text = "[" + text + "]"
	}
	url, ok := weburl.Parse("http://" + text)
	if !ok || url.HasUserinfo || url.Path != "/" || strings.ContainsAny(text, "*, ") {
		return "", false
	}
	host = strings.TrimSuffix(url.Host, ".")
	if url.Port != "" || strings.HasSuffix(text, ":80") {
		host += ":" + url.EffectivePort()
	}
	return host, true
}

func matchesHost(hosts []string, url weburl.URL) bool {
	host := strings.TrimSuffix(url.Host, ".")
	return slices.Contains(hosts, host) || slices.Contains(hosts, host+":"+url.EffectivePort())
}
