package dev.afterword.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The policy as a function of literal addresses. Nothing here connects or asks DNS. */
class AddressPolicyTest {
    private static final AddressPolicy.Dns NO_DNS = host -> {
        throw new UnknownHostException(host);
    };

    private final AddressPolicy policy = new AddressPolicy(List.of(), NO_DNS);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.0.0.0",
                "0.1.2.3",
                "10.1.2.3",
                "100.64.0.1",
                "100.127.255.255",
                "127.0.0.1",
                "127.255.0.1",
                "169.254.1.1",
                "172.16.0.1",
                "172.31.255.255",
                "192.168.1.1",
                "198.18.0.1",
                "224.0.0.1",
                "255.255.255.255",
                "::",
                "::1",
                "::10.0.0.1",
                "::ffff:10.0.0.1",
                "64:ff9b::10.0.0.1",
                "64:ff9b:1::1",
                "2002:a00:1::",
                "2001::1",
                "fc00::1",
                "fd12::1",
                "fe80::1",
                "fec0::1",
                "ff02::1"
            })
    void whatIsNotPublicIsRefused(String literal) throws Exception {
        assertThat(policy.permits(InetAddress.getByName(literal))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9.255.255.255",
                "11.0.0.0",
                "100.128.0.0",
                "172.32.0.0",
                "223.255.255.255",
                "2a00::1",
                "64:ff9b::11.0.0.0"
            })
    void whatIsJustOutsideThoseRangesPasses(String literal) throws Exception {
        assertThat(policy.permits(InetAddress.getByName(literal))).isTrue();
    }

    @Test
    void allowOpensOnlyItsRangesInEitherForm() throws Exception {
        var opened = new AddressPolicy(List.of("10.4.0.0/16", "fd00::/8"), NO_DNS);
        byte[] mapped = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, 10, 4, 0, 1};

        assertThat(opened.permits(Inet6Address.getByAddress(null, mapped, 0))).isTrue();
        assertThat(policy.permits(Inet6Address.getByAddress(null, mapped, 0))).isFalse();
        assertThat(opened.permits(InetAddress.getByName("fd00::1"))).isTrue();
        assertThat(opened.permits(InetAddress.getByName("10.5.0.1"))).isFalse();
        assertThatThrownBy(() -> new AddressPolicy(List.of("intranet"), NO_DNS)).hasMessageContaining("not a range");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2130706433", "0x7f000001", "0177.0.0.1", "127.1", "0x7f.0.0.1", "127.0.0.1."})
    void anOddSpellingIsRefusedAtRegistration(String host) {
        assertThatThrownBy(() -> policy.check(host)).hasMessageContaining("unusual spelling");
    }
}
