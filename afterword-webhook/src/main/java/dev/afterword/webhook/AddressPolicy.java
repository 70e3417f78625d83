package dev.afterword.webhook;

import dev.afterword.support.Texts;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.InetAddressSet;
import org.eclipse.jetty.util.Promise;
import org.eclipse.jetty.util.SocketAddressResolver;

/**
 * Keeps customers' endpoints away from internal services. It filters what a host name resolves to at the moment of
 * connecting, so neither an odd spelling nor a DNS record that changes can get past it.
 */
final class AddressPolicy {
    /** The ranges of IANA's special-purpose registries that are not globally reachable, and multicast. */
    private static final InetAddressSet NOT_PUBLIC = ranges(List.of(
            "0.0.0.0/8",
            "10.0.0.0/8",
            "100.64.0.0/10",
            "127.0.0.0/8",
            "169.254.0.0/16",
            "172.16.0.0/12",
            "192.0.0.0/24",
            "192.0.2.0/24",
            "192.88.99.0/24",
            "192.168.0.0/16",
            "198.18.0.0/15",
            "198.51.100.0/24",
            "203.0.113.0/24",
            "224.0.0.0/3",
            "2001::/23",
            "2001:db8::/32",
            "2002::/16",
            "3fff::/20"));

    /** Of IPv6, only this range is global unicast. */
    private static final InetAddressSet GLOBAL_IPV6 = ranges(List.of("2000::/3"));

    /** A NAT64 gateway passes these on to the IPv4 address in their last four bytes. */
    private static final InetAddressSet NAT64 = ranges(List.of("64:ff9b::/96"));

    /** Browsers and C libraries read a host that ends in a number, such as 0x7f.1, as an IPv4 address. */
    private static final Pattern ENDS_IN_NUMBER = Pattern.compile("(?i)(.*\\.)?(\\d+|0x\\p{XDigit}*)\\.?");

    private static final Pattern PLAIN_IPV4 = Pattern.compile("((0|[1-9]\\d{0,2})\\.){3}(0|[1-9]\\d{0,2})");

    private final InetAddressSet allowed;
    private final Dns dns;

    /** Looks a host up. Tests have their own. */
    interface Dns {
        InetAddress[] lookUp(String host) throws UnknownHostException;
    }

    AddressPolicy(List<String> allowedRanges, Dns dns) {
        allowed = ranges(allowedRanges);
        this.dns = dns;
    }

    private static InetAddressSet ranges(List<String> ranges) {
        var set = new InetAddressSet();
        for (String range : ranges) {
            // Jetty would look a host name up.
            if (!range.matches("(\\d+(\\.\\d+){3}|\\p{XDigit}*:[\\p{XDigit}:.]+)(/\\d{1,3})?")) {
                throw new IllegalArgumentException(
                        Texts.quote(range) + " is not a range of addresses; write one such as 10.4.0.0/16");
            }
            set.add(range);
        }
        return set;
    }

    boolean permits(InetAddress given) throws UnknownHostException {
        byte[] bytes = given.getAddress();
        // Made anew from its bytes, an IPv4-mapped address becomes the IPv4 one.
        InetAddress address = InetAddress.getByAddress(NAT64.test(given) ? Arrays.copyOfRange(bytes, 12, 16) : bytes);
        boolean isIpv4 = address.getAddress().length == 4;
        return allowed.test(address) || (!NOT_PUBLIC.test(address) && (isIpv4 || GLOBAL_IPV6.test(address)));
    }

    /** Refuses a host at registration, for a helpful error. One that does not resolve yet passes. */
    void check(String host) {
        if (ENDS_IN_NUMBER.matcher(host).matches() && !PLAIN_IPV4.matcher(host).matches()) {
            throw new IllegalArgumentException(
                    "The URL's host is an unusual spelling of an address; give a name, or four decimal numbers");
        }
        List<InetAddress> permitted;
        try {
            permitted = permitted(host);
        } catch (UnknownHostException notYet) {
            return;
        }
        if (permitted.isEmpty()) {
            throw new IllegalArgumentException(refusal(host));
        }
    }

    /** For the HTTP client, which then connects to exactly the addresses that this gives it. */
    SocketAddressResolver resolver(Executor threads) {
        return new SocketAddressResolver() {
            @Override
            public void resolve(
                    String host, int port, Map<String, Object> context, Promise<List<InetSocketAddress>> promise) {
                resolve(host, port, promise);
            }

            // This is the interface's method in Jetty 12.0, which Spring Boot 3 brings.
            @SuppressWarnings("EffectivelyPrivate")
            public void resolve(String host, int port, Promise<List<InetSocketAddress>> promise) {
                threads.execute(() -> {
                    try {
                        promise.succeeded(addressesOf(host, port));
                    } catch (UnknownHostException | RuntimeException e) {
                        promise.failed(e);
                    }
                });
            }
        };
    }

    private List<InetSocketAddress> addressesOf(String host, int port) throws UnknownHostException {
        List<InetAddress> permitted = permitted(host);
        if (permitted.isEmpty()) {
            throw new UnknownHostException(refusal(host));
        }
        return permitted.stream()
                .map(address -> new InetSocketAddress(address, port))
                .toList();
    }

    private List<InetAddress> permitted(String host) throws UnknownHostException {
        var permitted = new ArrayList<InetAddress>();
        for (InetAddress address : dns.lookUp(host)) {
            if (permits(address)) {
                permitted.add(address);
            }
        }
        return permitted;
    }

    // It does not say what a name resolves to, as customers read this.
    private static String refusal(String host) {
        return host + " is not a public address, so an endpoint may not reach it";
    }
}
