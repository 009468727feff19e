// Streamlit adds a history entry whenever the query changes, so Back would undo one step or one redraw.
// It also adds one for a page that was still being drawn when the user pressed Back.
// This adds an entry only for a query with the parameter `new_entry`: see history.py.

// Replaces `history.pushState`. The value of `new_entry` is the entry's path, relative to the current one.
function updateHistory(state, title, address) {
  const url = new URL(address, location);
  const query = url.searchParams;
  const entryPath = query.get("new_entry");
  query.delete("new_entry");
  if (entryPath !== null) {
    url.pathname = new URL(entryPath, location).pathname;
    History.prototype.pushState.call(history, state, title, url);
  } else if (url.pathname === location.pathname && url.search) { // st.switch_page first empties the query
    history.replaceState(state, title, url);
  }
}

export default function ({ setTriggerValue }) {
  history.pushState = updateHistory;

  // A restarted server has no widgets until it reruns the page, and would ignore the first click.
  const app = document.querySelector(".stApp");
  const connectionObserver = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true);
  });
  connectionObserver.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return () => connectionObserver.disconnect();
}
