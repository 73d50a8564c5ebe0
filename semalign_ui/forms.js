// Drops the second half of a double click on a form's button. It would send the form again, and cut the first run short.
// Times are compared, since a touch screen counts no double clicks.

if (!document.documentElement.dataset.guardsForms) {
  document.documentElement.dataset.guardsForms = "true";
  const DOUBLE_CLICK_MS = 500;
  /** @type {{ label: string | null, at: number } | null} */
  let sent = null;
  window.addEventListener("input", () => (sent = null), true); // a changed form may be sent at once
  window.addEventListener(
    "click",
    (event) => {
      const button = event.target instanceof Element && event.target.closest(".stFormSubmitButton");
      if (!button) sent = null;
      else if (sent?.label === button.textContent && event.timeStamp - sent.at <= DOUBLE_CLICK_MS)
        event.stopPropagation();
      else sent = { label: button.textContent, at: event.timeStamp };
    },
    true,
  );
}
