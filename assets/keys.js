// Reports presses of the arrow keys, and of a presentation remote's Page Up and Page Down, to playback.py.
// They are summed here, since Streamlit merges button presses that come in quick succession.

const ARROW_OFFSETS = { ArrowLeft: -1, ArrowRight: 1 };
const PAGE_KEY_OFFSETS = { PageUp: -1, PageDown: 1 }; // only in presentation mode; otherwise they scroll
// The elements that handle the arrow keys themselves.
const ARROW_KEY_SELECTOR = 'input:not([aria-expanded="false"], [type="checkbox"]), textarea, [role="slider"], [role="tab"], [role="radio"]';

export default function ({ parentElement: host, setStateValue }) {
  const createCounter = () => ({ id: `${Math.random()}`, sum: 0 });
  function reportCounter(counter) {
    host.counter = counter;
    setStateValue("presses", counter);
  }
  host.counter ??= createCounter();

  // A restarted server has no record of the presses that it applied, so it gets a new counter.
  const connectionObserver = new MutationObserver(() => reportCounter(createCounter()));

  function handleKeyDown(event) {
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const offset =
      (!event.target.matches(ARROW_KEY_SELECTOR) && ARROW_OFFSETS[event.key]) ||
      (document.querySelector(".st-key-stop_presenting") && PAGE_KEY_OFFSETS[event.key]);
    if (!offset || hasModifier) return;
    event.preventDefault();
    event.stopPropagation();
    reportCounter({ ...host.counter, sum: host.counter.sum + offset });
  }

  // A widget is replaced when the program changes its value. This moves the focus to the replacement.
  let focusedElement;
  const handleFocusIn = ({ target }) => (focusedElement = target);
  const focusObserver = new MutationObserver(() => {
    if (!focusedElement || focusedElement.isConnected || document.activeElement !== document.body) return;
    const label = focusedElement.getAttribute("aria-label");
    if (!label) return;
    const selector = `${focusedElement.tagName}[aria-label="${CSS.escape(label)}"]`;
    document.querySelector(selector)?.focus({ preventScroll: true });
  });

  function removeListeners() {
    removeEventListener("keydown", handleKeyDown, true);
    removeEventListener("focusin", handleFocusIn);
    focusObserver.disconnect();
    connectionObserver.disconnect();
  }

  window.netattackRemoveKeyListeners?.(); // those of the previous run
  addEventListener("keydown", handleKeyDown, true);
  addEventListener("focusin", handleFocusIn);
  focusObserver.observe(document.body, { childList: true, subtree: true });
  connectionObserver.observe(document.querySelector(".stApp"), { attributeFilter: ["data-test-connection-state"] });
  window.netattackRemoveKeyListeners = removeListeners;
  return removeListeners;
}
