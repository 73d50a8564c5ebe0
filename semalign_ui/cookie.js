// Set the cookie that keeps a browser signed in; cookie.py says why a script does it.

/** @import { Component } from "./streamlit.js" */

/** @type {string | undefined} */
let lastToken;

/** @param {Component<{ name: string, token: string, seconds: number }>} component */
export default function ({ data }) {
  if (lastToken === data.token) return;
  lastToken = data.token;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
  document.cookie = `${data.name}=${data.token}; Path=/; Max-Age=${data.seconds}; SameSite=Strict${secure}`;
  fetch("stay-signed-in", { method: "POST", keepalive: true }).catch(() => {});
}
