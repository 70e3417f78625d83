package dev.afterword.examples.shop;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;

@ConfigurationProperties("shop")
record ShopSettings(Shopify shopify, PrintNode printnode) {
    ShopSettings {
        requireNonNull(shopify, "Set shop.shopify.url, .token and .secrets");
        requireNonNull(printnode, "Set shop.printnode.url, .key and .printer");
    }

    /**
     * The store.
     *
     * @param url of its Admin API, up to the version
     * @param secrets that sign its webhooks; after a rotation the old one stays in use for up to an hour
     */
    record Shopify(String url, Secret token, List<Secret> secrets) {}

    record PrintNode(String url, Secret key, long printer) {}
}
