"use strict";

// Keeps a page current by loading it again, and says plainly when it cannot.
//
// Normally each [data-region] is replaced whole. But while the operator presses a button, selects text or points into
// a [data-steady] list, nothing may move or vanish: then only each [data-figure] is updated, at the height that it has.
(() => {
    // Longer than the server waits for a silent Redis, so that its own account of that gets through.
    const TIMEOUT = 15_000;
    const STALE_AFTER = 10_000;
    const main = document.getElementById("main");
    const banner = document.getElementById("stale");
    const showsError = document.getElementById("error") !== null;
    let interval = main.dataset.refresh * 1000;
    let readAt = Date.now() - performance.now();
    let failure = null;
    let pressed = false;

    addEventListener("pointerdown", () => pressed = true);
    // The click comes after the release, and must still find its button.
    for (const event of ["pointerup", "pointercancel", "blur"]) {
        addEventListener(event, () => setTimeout(() => pressed = false, 100));
    }

    const selected = element => !getSelection().isCollapsed && getSelection().containsNode(element, true);

    const replaceRegions = fresh => {
        const focused = document.activeElement?.id;
        for (const region of main.querySelectorAll("[data-region]")) {
            const next = fresh.getElementById(region.id);
            if (next && !next.isEqualNode(region)) {
                region.replaceWith(next);
            }
        }
        if (focused && document.activeElement?.id !== focused) {
            document.getElementById(focused)?.focus({preventScroll: true});
        }
    };

    const updateFigures = fresh => {
        for (const figure of main.querySelectorAll("[data-figure]")) {
            const next = fresh.getElementById(figure.id);
            if (next?.innerHTML !== figure.innerHTML && !selected(figure) && !(pressed && figure.matches(":hover"))) {
                figure.style.height = figure.getBoundingClientRect().height + "px";
                figure.className = next?.className ?? "";
                // A row that has moved to another page has no figures here.
                figure.replaceChildren(...(next?.childNodes ?? ["–"]));
            }
        }
    };

    const refresh = async () => {
        const began = Date.now();
        try {
            const reply = await fetch(location.href, {signal: AbortSignal.timeout(TIMEOUT)});
            const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
            const problem = fresh.getElementById("problem")?.textContent;
            if (reply.status === 401 || (showsError && reply.ok)) {
                location.reload();
            } else if (reply.ok || (showsError && problem)) {
                const busy = pressed || selected(main) || main.querySelector("[data-steady]:hover");
                (busy ? updateFigures : replaceRegions)(fresh);
                interval = busy ? interval : fresh.getElementById("main").dataset.refresh * 1000;
                readAt = began;
                failure = null;
            } else {
                failure = problem ?? `The dashboard answered with status ${reply.status}.`;
            }
        } catch {
            failure = "The dashboard does not answer.";
        }
        showAge();
        if (interval > 0) {
            setTimeout(refresh, interval);
        }
    };

    const showAge = () => {
        const seconds = Math.round((Date.now() - readAt) / 1000);
        const age = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
        const stale = interval > 0 && (failure !== null || seconds * 1000 > STALE_AFTER);
        const label = document.getElementById("age");
        if (label && !selected(label)) {
            label.textContent = `updated ${age} ago`;
        }
        main.classList.toggle("stale", stale);
        banner.hidden = !stale;
        if (stale && !selected(banner)) {
            banner.textContent = `This page is out of date: what it shows is ${age} old, and may be wrong. `
                + `It keeps trying. ${failure ?? "The dashboard is slow to answer."}`;
        }
    };

    if (interval > 0) {
        showAge();
        setInterval(showAge, 1000);
        setTimeout(refresh, interval);
    }
})();
