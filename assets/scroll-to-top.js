// Scrolls the page to its top, once for each mount, so that a message there is in view.

export default function ({ parentElement: host }) {
  if (host.hasScrolled) return;
  host.hasScrolled = true;
  document.querySelector('[data-testid="stMain"]').scrollTo({ top: 0 });
}
