<script setup>
import { ref } from 'vue';
import { fetchOrder, requestRefund } from './api.js';

const props = defineProps({ id: Number });
const order = ref(null);

async function load() {
  order.value = (await fetchOrder(props.id)).data;
}

async function onRefund() {
  await requestRefund(props.id);
  await load();
}

load();
</script>

<template>
  <p v-if="order">Order {{ order.id }} is {{ order.status }}.</p>
  <button @click="onRefund">Refund</button>
</template>
