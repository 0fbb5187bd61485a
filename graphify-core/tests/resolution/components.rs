use graphify_core::Kind;

use crate::{check, edges, node};

#[test]
fn a_vue_template_is_the_body_of_its_component() {
    let graph = check(
        r#"
--- src/lib.ts
export function send() {}
export class Item { price() {} }
export function items(): Item[] { return [] }
--- src/PayButton.vue
<template><button>{{ label }}</button></template>
<script setup>
function shake() {}
defineExpose({ shake })
</script>
--- src/Checkout.vue
<template>
  <!-- <PayButton @click="send" /> -->
  <pay-button ref="button" @click="pay" /> ==> PayButton, Checkout.pay
  <li v-for="(item, send) in items()" :key="item.price()"> ==> items, Item.price
    <input :value="a > b">{{ send() }}
  </li>
  <List #row="{ pay }" @close="open = false; send()"><b @click="pay" /></List> ==> send
  <p v-pre>{{ send() }}</p>
  <p :title="(">{{
    send() ==> send
  }}</p>
</template>
<script setup lang="ts">
import PayButton from './PayButton.vue'
import { send, items } from './lib'
const button = ref()
const same = <T>(value: T) => value
function pay() {
  send() ==> send
  button.value.shake() ==> PayButton.shake
}
pay() ==> Checkout.pay
</script>
<style>a { content: "{{ send() }}" }</style>
"#,
    );
    check(
        r#"
--- Price.vue
<template>{{ item.price() }}</template> ==> Price.Item.price
<script setup lang="ts">
interface Item { price(): number }
defineProps<{ item: Item }>()
</script>
"#,
    );
    let component = node(&graph, "Checkout");
    assert_eq!(
        (component.kind, component.lines.last),
        (Kind::Component, 24)
    );
    assert_eq!(node(&graph, "Checkout.pay").lines.name, 18);
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
}

#[test]
fn options_are_members_and_hide_no_import() {
    let graph = check(
        r#"
--- api.js
export function list() {}
--- paging.js
export default { data() { return { page: 1 } }, methods: { turn() {} } }
--- Dialog.vue
<script>export default { methods: { open() {} } }</script>
--- users/index.vue
<template>
  <edit-box ref="box" @done="list" /> ==> Dialog, users.list
  <late /> ==> Dialog
  <a @click="turn(page)">{{ total }}</a> ==> paging.turn
</template>
<script>
import { list } from '../api'
import Dialog from '../Dialog'
import paging from '../paging'
export default {
  components: { EditBox: Dialog, late: () => import('../Dialog.vue') },
  mixins: [paging],
  data: () => ({ rows: [] }),
  computed: { total() { return this.rows.length } },
  watch: {
    rows() { this.list() }, ==> users.list
    page: { handler: 'turn', deep: true }, ==> paging.turn
  },
  created() { this.list() }, ==> users.list
  methods: {
    list() {
      list().then(() => this.turn()) ==> api.js::list, paging.turn
      this.$refs.box.open() ==> Dialog.open
    },
    search: debounce(function () { this.list() }), ==> users.list
  },
}
</script>
"#,
    );
    let uses = edges(&graph, "references");
    for used in [
        "users > users.total",
        "users > paging.page",
        "users.total > users.rows",
    ] {
        assert!(uses.contains(&used.into()), "{used} in {uses:?}");
    }
}

#[test]
fn each_application_has_its_own_global_names() {
    let graph = check(
        r#"
--- admin/package.json
{}
--- admin/src/Pager.vue
<template><nav /></template>
--- admin/src/modal.js
export default { warn() {} }
export function parseTime() {}
--- admin/src/main.js
import Pager from './Pager.vue'
import modal, { parseTime } from './modal'
app.component('Pagination', Pager)
app.config.globalProperties.$modal = modal
app.config.globalProperties.parseTime = parseTime
--- admin/src/components/Unlisted.vue
<template><nav /></template>
--- admin/src/Home.vue
<template>
  <pagination :at="parseTime(1)" /> ==> Pager
  <Unlisted />
</template>
<script setup>
const pagination = 1
const { proxy } = getCurrentInstance()
proxy.$modal.warn() ==> warn
</script>
--- blog/package.json
{ "devDependencies": { "nuxt": "3" } }
--- blog/components/user/Card.vue
<template><nav /></template>
--- blog/components/user/UserMenu.vue
<template><nav /></template>
--- blog/pages/home.vue
<template>
  <pagination /><Card />
  <LazyUserCard /><user-menu /> ==> Card, UserMenu
</template>
--- shop/package.json
{ "devDependencies": { "unplugin-vue-components": "1" } }
--- shop/src/components/cart/Badge.vue
<template><nav /></template>
--- shop/src/App.vue
<template><Badge /><UserMenu /></template> ==> Badge
"#,
    );
    assert_eq!(edges(&graph, "indirect_call"), ["Home > parseTime"]);
}

#[test]
fn svelte_blocks_and_directives_are_read() {
    let graph = check(
        r#"
--- lib.ts
export class Row { label() {} }
export function rows(): Row[] { return [] }
export function tip() {}
export const cart = writable()
--- Gauge.svelte
<script>export function reset() {}</script>
--- Page.svelte
<script lang="ts">
  import Gauge from './Gauge.svelte'
  import { rows, tip, cart } from './lib'
  let gauge
  function refresh() { gauge.reset() } ==> Gauge.reset
</script>
<Gauge bind:this={gauge} onclick={refresh} /> ==> Gauge, Page.refresh
{#each rows() as row, tip (row.label())} ==> rows, Row.label
  {@const first = row}
  <p class="a {first.label() > '}' ? "b" : 'c'}">It's {tip()}</p> ==> Row.label
{:else}
{/each}
{#if $cart}<a use:tip on:click|once={() => refresh()} /> ==> tip, Page.refresh
{:else if rows()}{/if} ==> rows
"#,
    );
    assert!(edges(&graph, "references").contains(&"Page > cart".into()));
}

#[test]
fn astro_has_front_matter_and_markup_in_its_code() {
    check(
        r#"
--- lib.ts
export function posts() { return [] }
export function track() {}
--- Card.astro
<p>Don't</p>
--- pages/[...slug].astro
---
import Card from '../Card.astro'
import { posts } from '../lib'
const all = posts() ==> posts
---
<ul>{all.map(post => (
  <li>It's <Card {...post} /></li> ==> Card
))}</ul>
<Card title={posts()} /> ==> Card, posts
<script type="application/ld+json">{ "a": posts() }</script>
<script>
  import { track } from '../lib'
  track() ==> track
</script>
"#,
    );
}

#[test]
fn a_component_that_is_cut_short_anywhere_is_still_read() {
    let whole = "---\nf()\n---\n<template><é a='{\"é' {b} v-for=\"(é, i) in é\" #x=\"{ y }\">{{ é }}\
                 {#each é as é (é)}{@const é = 1}{#snippet é(é)}{/each}</é></template><script>é()</script>";
    let mut project = String::new();
    for (end, _) in whole.char_indices() {
        for extension in ["vue", "svelte", "astro"] {
            project += &format!("\n--- c{end}.{extension}\n{}", &whole[..end]);
        }
    }
    let graph = crate::index(&project);
    let components = graph
        .nodes()
        .filter(|(_, node)| node.kind == Kind::Component);
    assert_eq!(components.count(), 3 * whole.chars().count());
}
