"use strict";

// A double click must not send a form twice. The server guards against that too, but would then report on the second.
addEventListener("submit", event => {
    const form = event.target;
    if (form.method === "post") {
        if (Date.now() - (form.sentAt ?? 0) < 5000) {
            event.preventDefault();
        } else {
            form.sentAt = Date.now();
        }
    }
});

// A reload must not repeat the news of what a button did.
if (document.getElementById("did")) {
    const address = new URL(location.href);
    ["did", "to"].forEach(name => address.searchParams.delete(name));
    history.replaceState(null, "", address);
}

const letters = document.getElementById("letters");
if (letters) {
    const boxes = [...letters.querySelectorAll("[name=row]")];
    const enable = () => letters.querySelectorAll("button").forEach(button => button.disabled = !boxes.some(box => box.checked));
    letters.addEventListener("change", ({target}) => {
        if (target.id === "tick-all") {
            boxes.forEach(box => box.checked = target.checked);
        }
        enable();
    });
    addEventListener("pageshow", enable);
    enable();
}

// A search comes in stretches. They are fetched and added until the page is full, and the link then leads on.
const matches = document.getElementById("matches");
(async () => {
    while (matches && matches.rows.length < matches.dataset.page) {
        const extent = document.getElementById("extent");
        const older = extent.querySelector("[rel=next]");
        if (!older) {
            return;
        }
        older.textContent = "Searching…";
        const reply = await fetch(older.href).catch(() => null);
        if (!reply?.ok) {
            older.textContent = "The search was cut off. Try again";
            return;
        }
        const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
        matches.append(...fresh.getElementById("matches").rows);
        extent.replaceWith(fresh.getElementById("extent"));
    }
})();

const range = document.getElementById("chart-range");
if (range) {
    const colour = name => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
    const compact = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3}).format;
    const duration = seconds => {
        const [size, unit] = [[86400, "d"], [3600, "h"], [60, "m"]].find(([size]) => seconds >= size) ?? [1, "s"];
        return compact(seconds / size) + unit;
    };
    const clock = (seconds, length) => new Date(seconds * 1000).toISOString().slice(11, 11 + length);

    const chart = (id, label, tone, format, steps) => {
        const element = document.getElementById(id);
        const axis = {stroke: () => colour("--muted"), grid: {stroke: () => colour("--line"), width: 1}, ticks: {show: false}};
        const size = () => ({width: element.clientWidth, height: 170});
        const plot = new uPlot({
            ...size(),
            padding: [10, 16, 0, 0],
            cursor: {y: false, drag: {x: false}},
            scales: {y: {range: (_, min, max) => [0, Math.max(1, max * 1.1)]}},
            axes: [
                {...axis, size: 30, space: 80, values: (_, ticks, index, space, step) => ticks.map(tick => clock(tick, step < 60 ? 8 : 5))},
                {...axis, incrs: steps, values: (_, ticks) => ticks.map(format)},
            ],
            series: [
                {label: "Time", value: (_, time) => time == null ? "–" : clock(time, 8)},
                {
                    label, width: 2, stroke: () => colour(tone), fill: () => colour(tone) + "22", points: {show: false},
                    value: (_, value) => value == null ? "–" : format(value),
                },
            ],
        }, [[], []], element);
        new ResizeObserver(() => plot.setSize(size())).observe(element);
        return plot;
    };
    const lagSteps = [0.25, 0.5, 1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21600, 43200]
        .concat([1, 2, 5, 20, 100, 500, 5000].map(days => days * 86400));
    const lag = chart("lag-chart", "Lag", "--warn", duration, lagSteps);
    const rate = chart("rate-chart", "A second", "--accent", compact);

    // No line is drawn across a time when no dashboard was keeping samples.
    const withGaps = (times, values) => {
        const longest = parseInt(range.elements.span.value) * 60;
        const points = times.flatMap((time, i) => time - times[i - 1] > longest ? [[time - 1, null], [time, values[i]]] : [[time, values[i]]]);
        return [points.map(([time]) => time), points.map(([, value]) => value)];
    };
    const load = async () => {
        const reply = await fetch(range.action + "?" + new URLSearchParams(new FormData(range)), {signal: AbortSignal.timeout(8000)}).catch(() => null);
        if (reply?.ok) {
            const [times, lags, rates] = await reply.json();
            range.nextElementSibling.hidden = times.length < 2;
            document.getElementById("no-history").hidden = times.length >= 2;
            lag.setData(withGaps(times, lags));
            rate.setData(withGaps(times, rates));
        }
    };
    range.addEventListener("change", load);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", load);
    setInterval(load, 10_000);
    load();
}
