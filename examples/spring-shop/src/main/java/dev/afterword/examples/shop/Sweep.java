package dev.afterword.examples.shop;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/**
 * Takes in the orders whose webhook never came. It feeds every order of the last day through the webhook's own path,
 * where the dedupe key makes the known ones harmless, so any number of instances may sweep at once.
 */
@Component
class Sweep {
    private static final Duration LOOK_BACK = Duration.ofDays(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String PAGE = "/orders.json?status=any&limit=250&created_at_min={since}&since_id={after}";

    private final Orders orders;
    private final RestClient shopify;

    record Page(List<Order> orders) {}

    Sweep(Orders orders, ShopSettings settings) {
        this.orders = orders;
        var requests = new SimpleClientHttpRequestFactory();
        requests.setConnectTimeout(TIMEOUT);
        requests.setReadTimeout(TIMEOUT);
        shopify = RestClient.builder()
                .requestFactory(requests)
                .baseUrl(settings.shopify().url())
                .defaultHeader(
                        "X-Shopify-Access-Token", settings.shopify().token().value())
                .build();
    }

    @Scheduled(initialDelayString = "${shop.sweep-every}", fixedDelayString = "${shop.sweep-every}")
    void run() {
        Instant since = Instant.now().minus(LOOK_BACK);
        for (List<Order> page = fetch(since, 0);
                !page.isEmpty();
                page = fetch(since, page.get(page.size() - 1).id())) {
            page.forEach(orders::receive);
        }
    }

    private List<Order> fetch(Instant since, long afterId) {
        return requireNonNull(shopify.get().uri(PAGE, since, afterId).retrieve().body(Page.class))
                .orders();
    }
}
